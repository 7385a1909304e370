"""HVQ (Spurio et al., AAAI 2025): hierarchical vector quantisation."""
