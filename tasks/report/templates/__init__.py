"""The pages of the reports, as Jinja templates."""
