"""X-ray and Compton-y images."""
