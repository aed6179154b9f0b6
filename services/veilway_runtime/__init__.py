"""What both the platform and an edge node need of their machine: logs, and OpenFHE's process."""
