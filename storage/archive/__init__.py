"""GH Archive files and saved Events API pages: reading them, and fetching them by the hour."""
