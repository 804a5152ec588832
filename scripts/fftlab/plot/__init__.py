"""Static figures of one or more results."""
