"""What a run found, as ranked records. The answer only puts them into words."""
