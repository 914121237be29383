"""Model folders, devices, and the back ends that run a network."""
