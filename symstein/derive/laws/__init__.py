"""Laws other than the normal: scale mixtures, spheres, balls and unknown laws."""
