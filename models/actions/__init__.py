"""What happens to issues and pull requests: opened, reopened, closed or merged."""
