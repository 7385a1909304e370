"""CnC (Bansal et al., ECCV 2022), adapted to stored features."""
