"""The watchlist: which repositories need a look, and how far to trust that."""
