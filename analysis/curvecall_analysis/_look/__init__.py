"""The part of the style that a report without plots needs too. No matplotlib here."""
