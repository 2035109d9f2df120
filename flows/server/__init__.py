"""The Prefect server of a workspace, and the deployments that it offers."""
