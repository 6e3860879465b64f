"""What pricing adds to a table: roles, and the data steps that hold out, group, locate and weigh up claims."""
