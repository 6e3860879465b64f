"""Tables, their columns and the steps that prepare them. No Qt."""
