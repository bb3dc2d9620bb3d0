reins_layer(draw USES mcp PACKAGES cairo libpng)
reins_program(reins-plot draw main.c)
