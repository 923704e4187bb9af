"""Titles, colours and markup, which plots and pages share. No matplotlib here."""
