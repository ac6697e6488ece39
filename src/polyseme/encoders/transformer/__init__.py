"""The `accurate` and `multilingual` encoders: a transformer from the hub, with a small trained head."""
