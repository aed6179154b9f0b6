"""Each private result, computed in the clear by code that the product does not share."""
