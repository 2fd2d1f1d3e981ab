package sqlite

import (
	"database/sql/driver"
	"encoding/json"
)

// JSON returns a query's argument that stores value as JSON text.
func JSON(value any) driver.Valuer { return jsonArgument{value} }

type jsonArgument struct{ value any }

func (a jsonArgument) Value() (driver.Value, error) {
	text, err := json.Marshal(a.value)
	return string(text), err
}
