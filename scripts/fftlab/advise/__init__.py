"""Says from measurements which length, batch and back end to use."""
