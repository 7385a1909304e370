"""Video files: decoding, trimming, motion and superframes."""
