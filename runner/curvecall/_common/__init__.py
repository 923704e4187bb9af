"""What every room needs: errors, the terminal, the user's files, addresses and the call key."""
