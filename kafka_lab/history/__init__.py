"""What happens in a run, as events, and the file that stores them."""
