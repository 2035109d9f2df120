"""GHTorrent's MySQL dumps, from which the paper took its profiles."""
