"""Reading a corpus through a model: concordances, sense change, and the site that shows them."""
