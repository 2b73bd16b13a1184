"""What tools/freeze_data.py and tests/promises/test_stored_data.py share."""
