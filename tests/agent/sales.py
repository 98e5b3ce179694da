"""A small table as people save them, a question about it, and two right replies."""

from tests.scripted import Body, read_as

SALES = "Sales, 2024\r\n\r\nshop;amount\r\nNorth;1,50\r\nSouth;2,25\r\nNorth;1.000,00\r\n".encode("cp1252")
TOTAL = "What is the total amount in sales.csv?"
ASKED = read_as(task="Sum the amount.", reads=["sales.csv"], answer="number")
SUM, SQL_SUM = Body("print(df.amount.sum())"), Body("SELECT SUM(amount) FROM sales")
