package testbed

import (
	"bytes"
	"context"
	"encoding/pem"
	"encoding/xml"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

var (
	// Workbook serves the cities as XLSX over HTTPS. Its certificate is ca.pem in the folder of Keys.
	Workbook = register(&Server{Name: "workbook", Port: 18322, Path: "/cities.xlsx", Start: startWorkbook})
	// SOAP answers GetCities with the cities of the countries whose codes have a prefix.
	SOAP = register(&Server{Name: "soap", Port: 18323, Path: "/CityService", Start: startSOAP})
)

func startWorkbook(_ context.Context, l *Launch) error {
	rows, err := l.Data.CityTable()
	if err != nil {
		return err
	}
	content, err := workbookOf(rows)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", l.Host)
	if err != nil {
		return err
	}
	modified := time.Now().Add(-time.Hour)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "cities.xlsx", modified, bytes.NewReader(content))
	})}}
	server.StartTLS()
	context.AfterFunc(l.bed.ctx, server.Close)
	return l.writeKeys(map[string]string{"ca.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))})
}

// workbookOf writes a title above the table, and the first column as numbers.
func workbookOf(rows [][]string) ([]byte, error) {
	book := excelize.NewFile()
	defer book.Close()
	sheet, err := book.NewStreamWriter("Sheet1")
	if err != nil {
		return nil, err
	}
	err = sheet.SetRow("A1", []any{"Cities of the world, from GeoNames"})
	for i, row := range rows {
		cells := []any{row[0], row[1], row[2], row[3]}
		if id, err := strconv.Atoi(row[0]); err == nil {
			cells[0] = id
		}
		err = errors.Join(err, sheet.SetRow("A"+strconv.Itoa(i+3), cells))
	}
	var content bytes.Buffer
	err = errors.Join(err, sheet.Flush(), book.Write(&content))
	return content.Bytes(), err
}

func startSOAP(_ context.Context, l *Launch) error {
	rows, err := l.Data.CityTable()
	if err != nil {
		return err
	}
	type city struct {
		ID         string `xml:"id,attr"`
		Name       string
		Subcountry string `xml:",omitempty"`
		Country    string
	}
	return l.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var call struct {
			Prefix *string `xml:"Body>GetCities>CountryPrefix"`
		}
		if xml.NewDecoder(r.Body).Decode(&call) != nil || call.Prefix == nil || r.Header.Get("SOAPAction") != `"urn:cities#GetCities"` {
			http.Error(w, "expected a SOAP call of GetCities", http.StatusBadRequest)
			return
		}
		var reply struct {
			XMLName  xml.Name `xml:"http://schemas.xmlsoap.org/soap/envelope/ Envelope"`
			Response struct {
				Cities []city `xml:"City"`
			} `xml:"urn:cities Body>GetCitiesResponse"`
		}
		for _, row := range rows[1:] {
			if strings.HasPrefix(row[3], *call.Prefix) {
				reply.Response.Cities = append(reply.Response.Cities, city{row[0], row[1], row[2], row[3]})
			}
		}
		w.Header().Set("Content-Type", "text/xml; charset=utf-8")
		_ = xml.NewEncoder(w).Encode(reply)
	}))
}
