"""The styles and scripts that go into each report."""
