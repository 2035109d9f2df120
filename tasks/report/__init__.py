"""The stages that write `report.html`."""
