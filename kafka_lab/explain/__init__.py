"""Stories and captions: what a ledger shows, in English."""
