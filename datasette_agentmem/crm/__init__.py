"""The CRM: contacts, their addresses and tags, and interactions with them."""
