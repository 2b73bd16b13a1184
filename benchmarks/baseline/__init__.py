"""What a competent team writes first: an ordinary Django project, for the product to be measured against."""
