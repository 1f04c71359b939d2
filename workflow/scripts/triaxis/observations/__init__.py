"""Real files, turned into the inputs that the models were trained on."""
