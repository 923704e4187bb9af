"""From what the user asks to a plan: settings, protections, links and the order of trials."""
