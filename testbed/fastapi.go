package testbed

import (
	"context"
	_ "embed"
	"encoding/json"
	"net/http"

	"github.com/fedquery/fedquery/testbed/install"
	"github.com/fedquery/fedquery/testbed/world"
)

//go:embed fastapi_shop.py
var shopProgram string

// ShopAPI is a FastAPI server for [world.NewShop], with its OpenAPI document at its Path. It wants Token as a bearer
// token, and /requests lists what it has been asked since that was last read.
var ShopAPI = register(&Server{
	Name: "fastapi",
	Port: 18350,
	Path: "/openapi.json",
	Install: func(ctx context.Context) (string, error) {
		return install.PyPI(ctx, "fastapi==0.169.1", "pydantic==2.14.4", "uvicorn==0.58.0")
	},
	Start: startShopAPI,
})

func startShopAPI(ctx context.Context, l *Launch) error {
	data, err := json.Marshal(world.NewShop())
	if err == nil {
		err = l.WriteFile("shop.json", string(data))
	}
	if err == nil {
		err = l.WriteFile("shop.py", shopProgram)
	}
	if err == nil {
		err = l.Spawn("env", "PYTHONPATH="+l.Installed, "python3", "shop.py", l.Port, Token)
	}
	if err != nil {
		return err
	}
	return l.AwaitHTTP(ctx, "")
}

// ShopOracle is Oxigraph, with the shop's RDF view as its default graph.
var ShopOracle = register(&Server{
	Name:    "shop-oracle",
	Port:    18351,
	Path:    "/query",
	Install: Oracle.Install,
	Start: func(ctx context.Context, l *Launch) error {
		if err := runOxigraph(ctx, l); err != nil {
			return err
		}
		triples := world.NTriples(world.NewShop().Triples())
		_, err := send(ctx, http.MethodPut, "http://"+l.Host+"/store?default", "application/n-triples", triples)
		return err
	},
})
