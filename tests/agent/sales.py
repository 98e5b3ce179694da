"""A small table as people save them, and two right replies about it."""

from tests.scripted import Body

SALES = "Sales, 2024\r\n\r\nshop;amount\r\nNorth;1,50\r\nSouth;2,25\r\nNorth;1.000,00\r\n".encode("cp1252")
TOTAL = "What is the total amount in sales.csv?"
SUM, SQL_SUM = Body("print(df.amount.sum())"), Body("SELECT SUM(amount) FROM sales")
