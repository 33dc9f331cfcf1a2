"""Storm cells: identification, linking and nowcasts."""
