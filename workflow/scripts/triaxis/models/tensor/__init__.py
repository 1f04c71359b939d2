"""Our model: a posterior over the 3D tensor and the mass profiles, from any subset of inputs."""
