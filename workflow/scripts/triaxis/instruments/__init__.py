"""What telescopes and surveys do to ideal images and galaxies."""
