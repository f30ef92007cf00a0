"""Each syntax through its library, to entries that know their line and how to rewrite it."""
