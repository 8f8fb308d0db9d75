"""A pass for each kind of layer: it holds the layer's buffers, and draws them."""
