package eval

import "github.com/cityvec/cityvec/embedding"

// Similar returns the count units whose vectors are most like that of id, by cosine, and the count least like it.
func Similar(vectors *embedding.Embedding, id string, count int) (*Matches, error) {
	if _, _, err := inOrder(vectors); err != nil {
		return nil, err
	}
	most, err := vectors.Similar(id, count)
	if err != nil {
		return nil, err
	}
	least, err := vectors.Dissimilar(id, count)
	if err != nil {
		return nil, err
	}
	return &Matches{originOf(vectors), id, most, least}, nil
}
