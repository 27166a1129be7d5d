"""Finding videos, and cutting views from them: decoding, cropping, scaling and augmenting."""
