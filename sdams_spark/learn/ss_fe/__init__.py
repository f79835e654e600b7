"""PCA-SS, FE and SS-FE (Xia et al. 2013)."""
