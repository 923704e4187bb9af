"""The results folder's files and records. The runner writes through these, so no pandas here."""
