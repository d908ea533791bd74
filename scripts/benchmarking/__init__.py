"""The workloads, peers and sections of the benchmark."""
