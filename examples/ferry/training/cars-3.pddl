(define (problem cars-3) (:domain ferry)
  (:objects c1 c2 c3 - car l1 l2 l3 l4 - location)
  (:init (empty) (at-ferry l2) (at c1 l3) (at c2 l2) (at c3 l2))
  (:goal (and (at c1 l4) (at c2 l3) (at c3 l4))))
