"""Learning from narrated instruction videos (Alayrac et al., CVPR 2016)."""
