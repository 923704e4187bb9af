"""What a browser can run, and how an experiment changes when a browser makes its calls."""
