apiVersion: v2
name: shop
description: A small shop that spends CPU on each request
version: 0.1.0
