"""Views, second-moment tensors and the shape labels that follow from them."""
