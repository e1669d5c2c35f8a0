"""A loopback server through which the oracle calls the modules of a project and mounts its applications."""
