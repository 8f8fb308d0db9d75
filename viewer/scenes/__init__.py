"""The built-in scenes and the catalogue that names them."""
