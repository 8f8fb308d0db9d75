"""Pictures in a Jupyter notebook's cells, and the input aimed at them. It knows no scene."""
