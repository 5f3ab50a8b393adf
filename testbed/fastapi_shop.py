"""A shop's API, written as FastAPI's users do. FastAPI makes its OpenAPI document."""

import json
import sys
from datetime import date
from enum import Enum
from typing import Annotated, Generic, TypeVar

import uvicorn
from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel

T = TypeVar("T")
port, token = int(sys.argv[1]), sys.argv[2]


class Address(BaseModel):
    city: str
    country: str


class Customer(BaseModel):
    id: int
    name: str
    email: str | None
    address: Address


class Product(BaseModel):
    sku: str
    name: str
    category: str
    price: float


class Status(str, Enum):
    open = "open"
    shipped = "shipped"
    returned = "returned"


class Line(BaseModel):
    product_sku: str
    quantity: int


class Order(BaseModel):
    id: int
    customer_id: int
    status: Status
    placed_on: date
    lines: list[Line]


class NumberedPage(BaseModel, Generic[T]):
    items: list[T]
    total: int
    page: int


class CursorPage(BaseModel, Generic[T]):
    data: list[T]
    next_cursor: str | None


class LinkedPage(BaseModel, Generic[T]):
    results: list[T]
    next: str | None


with open("shop.json", encoding="utf-8") as file:
    data = json.load(file)
customers = [Customer(**item) for item in data["Customers"]]
products = [Product(**item) for item in data["Products"]]
orders = [Order(**item) for item in data["Orders"]]
requests: list[str] = []


def admit(request: Request, given: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> None:
    requests.append(f"{request.url.path}?{request.url.query}")
    if given.credentials != token:
        raise HTTPException(401, "unknown token")


def only(found: list[T]) -> T:
    if not found:
        raise HTTPException(404)
    return found[0]


api = APIRouter(prefix="/v1", dependencies=[Depends(admit)])
Size = Annotated[int, Query(ge=1, le=100)]


@api.get("/customers")
def list_customers(
    ids: Annotated[list[int] | None, Query(max_length=100)] = None,
    email: str | None = None,
    page: Annotated[int, Query(ge=1)] = 1,
    per_page: Size = 20,
) -> NumberedPage[Customer]:
    kept = [c for c in customers if (ids is None or c.id in ids) and email in (None, c.email)]
    return NumberedPage(items=kept[(page - 1) * per_page : page * per_page], total=len(kept), page=page)


@api.get("/customers/{customer_id}")
def get_customer(customer_id: int) -> Customer:
    return only([c for c in customers if c.id == customer_id])


@api.get("/products")
def list_products(
    request: Request, category: str | None = None, offset: int = 0, limit: Size = 20
) -> LinkedPage[Product]:
    kept = [p for p in products if category in (None, p.category)]
    end = offset + limit
    following = str(request.url.include_query_params(offset=end)) if end < len(kept) else None
    return LinkedPage(results=kept[offset:end], next=following)


@api.get("/products/{sku}")
def get_product(sku: str) -> Product:
    return only([p for p in products if p.sku == sku])


@api.get("/orders")
def list_orders(
    customer_id: int | None = None,
    status: Status | None = None,
    placed_after: date | None = None,
    placed_before: date | None = None,
    cursor: str | None = None,
    limit: Size = 20,
) -> CursorPage[Order]:
    kept = [
        o
        for o in orders
        if customer_id in (None, o.customer_id)
        and status in (None, o.status)
        and (placed_after or date.min) < o.placed_on < (placed_before or date.max)
        and o.id > int(cursor or "0", 16)
    ]
    return CursorPage(data=kept[:limit], next_cursor=f"{kept[limit - 1].id:x}" if len(kept) > limit else None)


@api.get("/orders/{order_id}")
def get_order(order_id: int) -> Order:
    return only([o for o in orders if o.id == order_id])


@api.delete("/orders/{order_id}")
def cancel_order(order_id: int) -> None:
    raise HTTPException(405)


app = FastAPI(title="Shop API")
app.include_router(api)


@app.get("/requests", include_in_schema=False)
def take_requests() -> list[str]:
    """Gives the requests since it was last asked."""
    taken = requests.copy()
    requests.clear()
    return taken


uvicorn.run(app, host="127.0.0.1", port=port, log_level="warning")
